"""The [recruiter] section of a study, for each recruiter."""

CODES = {"completed_code": "DONE1", "screened_out_code": "OUT2", "no_consent_code": "NO3"}
PROLIFIC = {"kind": "prolific"} | CODES
SONA = {"kind": "sona", "credit_url": "https://sona.example/credit.aspx?credit_token=hush&survey_code=XXXX"}
CONNECT = {"kind": "code", "id_parameter": "participantId"} | CODES
