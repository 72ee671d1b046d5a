# Long runs on simulated robots, each against services of its own on 127.0.0.1.
#
# make load       200 robots at 10 Hz for a minute; LOAD_FLAGS=--help lists what can be changed
# make overload   ten times that for half a minute, and then the usual load again
# make crashes    the suite's crash tests at full length

KILLS ?= 100
LOAD = RELOCD=$< PYTHONPATH=tests/http $(PYTHON) tests/load/load.py

.PHONY: load overload crashes

load: $(BUILD)/relocd | test-packages
	@$(LOAD) $(LOAD_FLAGS)

overload: $(BUILD)/relocd | test-packages
	@$(LOAD) --times 10 --seconds 30 $(LOAD_FLAGS)

crashes: $(BUILD)/relocd | test-packages
	@KILLS=$(KILLS) $(MAKE) test-http PYTEST_FLAGS='-s -k test_belief_crashes'
