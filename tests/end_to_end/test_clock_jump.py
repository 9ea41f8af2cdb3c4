from tests.support.waiting import until

LAST_RAN_TWO_YEARS_AGO = """
import time
from dashboard.trail import clock

then = round(1000 * (time.time() - 730 * 86400))
clock.save(clock.Clock(believed=then, seen=then))
"""


def test_a_server_that_starts_two_years_later_says_so_until_the_clock_is_confirmed(server):
    server.stop()
    server.shell(LAST_RAN_TWO_YEARS_AGO)
    cookie = server.start().cookie()

    until(lambda: "clock has jumped ahead" in server.get("/alerts/", cookie))
    assert "confirm-clock" in server.run("prune").stderr

    assert "Confirmed" in server.run("confirm-clock").stdout
    assert "jumped ahead" not in server.get("/retention/", cookie)
