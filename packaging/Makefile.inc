pkgconfig_DATA += packaging/weft.pc
cmakedir = $(libdir)/cmake/weft
cmake_DATA = packaging/weft-config.cmake packaging/weft-config-version.cmake
if HAVE_LIBCEED
cmake_DATA += packaging/weft-libceed.cmake
endif
if HAVE_MFEM
cmake_DATA += packaging/weft-mfem.cmake
endif
if HAVE_PETSC
cmake_DATA += packaging/weft-petsc.cmake
endif

libweft_la_LDFLAGS += -Wl,--version-script=$(srcdir)/packaging/libweft.map
EXTRA_libweft_la_DEPENDENCIES = packaging/libweft.map
EXTRA_DIST += packaging/libweft.abi packaging/libweft.map packaging/weft-cuda.map \
  packaging/weft.1.in packaging/manual.awk tests/install/plugin/CMakeLists.txt

# The command finds the library wherever the tree is moved.
weft_LDFLAGS += -Wl,-rpath,'$$ORIGIN/$(BINDIR_TO_LIBDIR)'

if CAN_RUN_PROGRAMS
man1_MANS = packaging/weft.1
CLEANFILES += packaging/weft.1

packaging/weft.1: packaging/weft.1.in packaging/manual.awk weft$(EXEEXT)
	$(AM_V_GEN)LC_ALL=C $(AWK) -v weft=./weft -v version='$(VERSION)' -v docdir='$(docdir)' \
	  -f $(srcdir)/packaging/manual.awk $(srcdir)/packaging/weft.1.in >$@.tmp && mv $@.tmp $@
endif

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(srcdir)/CHANGELOG.md $(srcdir)/LICENSE $(srcdir)/docs/*.* '$(DESTDIR)$(docdir)'

uninstall-local:
	for file in CHANGELOG.md LICENSE $(srcdir)/docs/*.*; do rm -f '$(DESTDIR)$(docdir)'/"$${file##*/}"; done
