"""What a paper needs: charts for print, tables and a methods paragraph."""
