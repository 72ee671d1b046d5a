# make test-arm64   builds the libraries for Arm64 with clang, and runs the core's tests under
#                   qemu-user; ONLY=tests/model picks those under a path

ARM64_TRIPLET := aarch64-linux-gnu
# clang links with the cross GCC's binutils and runtime.
ARM64_PACKAGES := clang-$(CLANG_VERSION) gcc-$(ARM64_TRIPLET) libc6-dev-arm64-cross qemu-user
CI_PACKAGES += $(ARM64_PACKAGES)

ARM64_CMOCKA := $(abspath $(BUILD))/arm64-cmocka
ARM64_CMOCKA_LIBDIR := $(ARM64_CMOCKA)/usr/lib/$(ARM64_TRIPLET)
# apt with its own package lists, so that the host needs no foreign architecture.
ARM64_APT := apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
	-o Dir::State::lists=$(ARM64_CMOCKA)/lists -o Dir::State::status=/dev/null \
	-o Dir::Cache=$(ARM64_CMOCKA)

.PHONY: test-arm64

$(ARM64_CMOCKA)/unpacked:
	$(call step,APT) cd $(@D) && mkdir -p lists/partial && $(ARM64_APT) update && \
		$(ARM64_APT) download libcmocka0 libcmocka-dev
	@cd $(@D) && for package in *.deb; do dpkg-deb --extract $$package . || exit; done && touch $@

test-arm64: $(ARM64_CMOCKA)/unpacked
	@$(INSTALL_PACKAGES) $(ARM64_PACKAGES)
	@$(MAKE) --output-sync=target library test-core BUILD=$(BUILD)/arm64 \
		CC='clang-$(CLANG_VERSION) --target=$(ARM64_TRIPLET)' \
		AR=$(ARM64_TRIPLET)-ar OBJCOPY=$(ARM64_TRIPLET)-objcopy OBJDUMP=$(ARM64_TRIPLET)-objdump \
		CPPFLAGS='-isystem $(ARM64_CMOCKA)/usr/include' \
		LDFLAGS='-L$(ARM64_CMOCKA_LIBDIR) -Wl,-rpath,$(ARM64_CMOCKA_LIBDIR)' \
		EMULATOR='qemu-aarch64 -cpu cortex-a72 -L /usr/$(ARM64_TRIPLET)'
