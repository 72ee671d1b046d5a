$(filter $(BUILD)/tests/filter/% %/allocation/test_filter,$(TEST_PROGRAMS)): \
	$(BUILD)/tests/filter/robot.o $(BUILD)/tests/filter/tracking.o
