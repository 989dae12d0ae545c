"""Following a study while it runs."""

from gesilab.web.monitoring import answers, audiograms, home, listeners, payment, study

ROUTERS = (home.router, study.router, listeners.router, audiograms.router, answers.router, payment.router)
