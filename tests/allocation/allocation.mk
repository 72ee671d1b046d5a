# These programs replace malloc, so that any allocation of any library can be made to fail.
$(filter $(BUILD)/tests/allocation/%,$(TEST_PROGRAMS)): \
	$(BUILD)/tests/allocation/fault_injection.o $(BUILD)/tests/allocation/sweep.o
