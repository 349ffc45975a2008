"""The first letters of the names of months and weekdays, in English and several other European languages."""

MONTH_PREFIX_REGEX = rb"jan|feb|ma[riy]|apr|ju[nl]|aug|sep|o[ck]t|nov|de[cz]"
WEEKDAY_PREFIX_REGEX = rb"mon|tue|wed|thu|fri|sat|sun"
