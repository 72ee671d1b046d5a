# make install           both of the following; honours PREFIX and DESTDIR
# make install-service   the program, its manual page and its systemd unit
# make install-library   relocd.h, the shared and the static library, and relocd.pc
# make uninstall         removes all of them, and leaves the data
# make deb               Debian packages of the same, in $(BUILD)

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
INCLUDEDIR ?= $(PREFIX)/include
LIBDIR ?= $(PREFIX)/lib
MANDIR ?= $(PREFIX)/share/man
UNITDIR ?= $(PREFIX)/lib/systemd/system

SHARED_LIBRARY := librelocd.so.$(VERSION)

DEB_PACKAGES := dpkg-dev file
CI_PACKAGES += $(DEB_PACKAGES)

.PHONY: install install-service install-library uninstall deb

install: install-service install-library

install-service: $(BUILD)/relocd
	install -D -m 755 $< '$(DESTDIR)$(BINDIR)/relocd'
	install -D -m 644 docker/packaging/relocd.1 '$(DESTDIR)$(MANDIR)/man1/relocd.1'
	install -D -m 644 docker/packaging/relocd.service '$(DESTDIR)$(UNITDIR)/relocd.service'
	sed -i 's|@BINDIR@|$(BINDIR)|' '$(DESTDIR)$(UNITDIR)/relocd.service'

install-library: library
	install -D -m 644 core/relocd.h '$(DESTDIR)$(INCLUDEDIR)/relocd.h'
	install -D -m 644 $(BUILD)/librelocd.a '$(DESTDIR)$(LIBDIR)/librelocd.a'
	install -m 644 $(BUILD)/librelocd.so '$(DESTDIR)$(LIBDIR)/$(SHARED_LIBRARY)'
	ln -sf $(SHARED_LIBRARY) '$(DESTDIR)$(LIBDIR)/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(LIBDIR)/librelocd.so'
	install -D -m 644 docker/packaging/relocd.pc '$(DESTDIR)$(LIBDIR)/pkgconfig/relocd.pc'
	sed -i 's|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|' \
		'$(DESTDIR)$(LIBDIR)/pkgconfig/relocd.pc'

uninstall:
	$(RM) '$(DESTDIR)$(BINDIR)/relocd' '$(DESTDIR)$(MANDIR)/man1/relocd.1' \
		'$(DESTDIR)$(UNITDIR)/relocd.service' '$(DESTDIR)$(INCLUDEDIR)/relocd.h' \
		$(foreach name,$(SHARED_LIBRARY) $(SONAME) librelocd.so librelocd.a pkgconfig/relocd.pc, \
			'$(DESTDIR)$(LIBDIR)/$(name)')

deb:
	@$(INSTALL_PACKAGES) $(BUILD_PACKAGES) $(DEB_PACKAGES)
	@$(RM) -r $(BUILD)/deb
	@$(MAKE) install-service DESTDIR=$(BUILD)/deb/debian/relocd PREFIX=/usr \
		UNITDIR=/lib/systemd/system
	@$(MAKE) install-library DESTDIR=$(BUILD)/deb/debian/librelocd-dev PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	@docker/packaging/deb.sh $(BUILD) $(VERSION) $(ABI_VERSION)
