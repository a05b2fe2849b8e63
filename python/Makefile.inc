python_sources = \
  python/weft/__init__.py \
  python/weft/__main__.py \
  python/weft/_arrays.py \
  python/weft/_calls.py \
  python/weft/_formulas.py \
  python/weft/_library.py \
  python/weft/context.py \
  python/weft/domain.py \
  python/weft/errors.py \
  python/weft/faces.py \
  python/weft/function.py \
  python/weft/maps.py \
  python/weft/mesh.py \
  python/weft/operators.py \
  python/weft/problem.py \
  python/weft/py.typed \
  python/weft/result.py \
  python/weft/solver.py \
  python/weft/space.py \
  python/weft/torch.py
EXTRA_DIST += $(python_sources) pyproject.toml python/build_hook.py python/declare.py
EXTRA_DIST += python/tests/python.test $(srcdir)/python/tests/*.py

if BUILD_SHARED
TESTS += python/tests/python.test
endif

# The package on the library of this build, for PYTHONPATH=python/site.
python_site = python/site/weft
python-site: all
	$(AM_V_GEN)rm -rf $(python_site) && $(MKDIR_P) $(python_site)/_prefix && \
	  for file in $(python_sources); do $(LN_S) '$(abs_top_srcdir)'/$$file $(python_site)/ || exit; done && \
	  $(LN_S) '$(built_binaries)' $(python_site)/_prefix/lib && \
	  $(LN_S) '$(abs_top_builddir)' $(python_site)/_prefix/bin && \
	  $(LN_S) '$(abs_top_srcdir)/include' $(python_site)/_prefix/include && \
	  $(PYTHON) $(top_srcdir)/python/declare.py $(top_srcdir)/include $(python_site)/_declarations.py >/dev/null

.PHONY: python-site
