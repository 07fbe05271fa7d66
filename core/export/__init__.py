"""Results to take away: tables, scripts, reports and fitted pipelines."""
