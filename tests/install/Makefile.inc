install_scripts = tests/install/configure.test tests/install/install.test tests/install/precompile.test
check_PROGRAMS += tests/install/client
TESTS += $(install_scripts)
EXTRA_DIST += $(install_scripts) tests/install/CMakeLists.txt tests/install/toolkit.sh tests/install/wheel.test

installcheck-local:
	$(AM_TESTS_ENVIRONMENT) installed_bindir='$(DESTDIR)$(bindir)' installed_libdir='$(DESTDIR)$(libdir)' \
	  installed_mandir='$(DESTDIR)$(mandir)' $(SHELL) $(srcdir)/tests/install/install.test
