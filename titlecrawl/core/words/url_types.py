"""Words that suggest a login URL or a calendar URL."""

import re

LOGIN_PATTERN = re.compile(
    r"(?<![a-z])(?:log[ _-]?[io]n|sign[ _-]?in|sso|oauth2?|authori[sz]e|anmeld\w+|connexion)(?![a-z])"
)
CALENDAR_WORD_REGEX = "calendar|kalender"
CALENDAR_FIELD_REGEX = "year|month|week|day|date|ym"
YEAR_PARAMETER_REGEX = "y|yr|jahr|annee"
TIMESTAMP_PARAMETER_REGEX = "time|timestamp|ts|t|start|from|when"
