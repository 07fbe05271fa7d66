"""From a table to a verdict: is there signal, is anything wrong, which model, threshold and columns?"""
