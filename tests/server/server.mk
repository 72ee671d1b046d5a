# The store suite runs against a real PostgreSQL too.
$(BUILD)/tests/server/test_store.run: TEST_WRAPPER := tests/support/postgres.sh run
