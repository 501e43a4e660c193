"""Reading files and tables in the many forms that editors and spreadsheets save them."""
