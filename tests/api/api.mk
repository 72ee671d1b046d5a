# The directories of api/ must form layers. tsort fails, and prints the cycle, if they do not.
.PHONY: test-api-layers
test-api-layers:
	@grep -rHoP --include='*.[ch]' '^#include "\Kapi/[^"]*' api | \
		sed -E 's|/[^/]*:| |; s|/[^/]*$$||' | tsort >/dev/null

test-c: test-api-layers
