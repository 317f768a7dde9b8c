MONTH_DAY_FORMAT = "n月j日"  # Django pads the month, but not the day.
# Django does not group at all, and 10000.00 is easily approved as 1000.00.
THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
