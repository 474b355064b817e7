# make, make install and make installcheck are PGXS's own. The commands below need no PostgreSQL
# on the machine: they install what is missing and use a private server. See docs/development.md.
COMMANDS = demo test test-postgres bench lint psql

# PG names one of the installations that scripts/provide-postgres knows, such as 18 or 15-assert.
ifeq ($(origin PG),command line)
override PG_CONFIG := $(or $(shell scripts/provide-postgres $(PG)),$(error no PostgreSQL $(PG)))
export PG_CONFIG
endif

ifneq ($(filter-out $(COMMANDS),$(or $(MAKECMDGOALS),all)),)

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs 2>/dev/null)
ifeq ($(wildcard $(PGXS)),)
$(error $(PG_CONFIG) finds no PGXS: run "scripts/install-packages build", or set PG_CONFIG)
endif

# Objects are kept apart by installation, compiler and flags, so that no stale one is linked.
OBJ_DIR := build/obj-$(firstword $(shell { $(PG_CONFIG); gcc --version; echo '$(COPT)'; } | cksum))

MODULE_big = widecol
EXTENSION = widecol
DATA = $(wildcard sql/widecol--*.sql)
OBJS = $(patsubst %.c,$(OBJ_DIR)/%.o,$(wildcard src/*.c src/*/*.c))
EXTRA_CLEAN = build

REGRESS = $(sort $(basename $(notdir $(filter-out $(DATA),$(wildcard sql/*.sql)))))
REGRESS_OPTS = --load-extension=widecol --encoding=UTF8 --no-locale
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=widecol --inputdir=test/isolation

C_STANDARD = -std=gnu23
PG_CPPFLAGS = -Isrc '-DPGDLLEXPORT=__attribute__((visibility("default")))'
# A short statement runs each function once, so its time goes to fetching code. Linking as one unit
# packs that code together.
PG_CFLAGS = $(C_STANDARD) -O3 -flto=auto -fno-plt -fvisibility=hidden -MMD -MP
# Structs are stored, checksummed and compared as bytes.
PG_CFLAGS += -fzero-init-padding-bits=all
SHLIB_LINK = -llz4
override with_llvm = no

include $(PGXS)
-include $(OBJS:.o=.d)

$(OBJ_DIR)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE.c) -o $@ $<

# Relink when the list of objects changes, even if every one of them is older than the library.
$(shlib): build/linked-objects
build/linked-objects: FORCE
	@mkdir -p $(@D)
	@echo $(OBJS) | cmp -s - $@ || echo $(OBJS) >$@

# The server's headers come in as system headers, which keeps clang-tidy quiet about its macros.
tidy/%.c: FORCE
	@clang-tidy-22 --quiet $*.c -- $(C_STANDARD) $(patsubst -I/%,-isystem /%,$(CPPFLAGS)) \
		-fno-caret-diagnostics
tidy: $(addprefix tidy/,$(wildcard src/*.c src/*/*.c))

.PHONY: FORCE tidy

endif

DEBIAN_PYTHON = PYTHONPATH=scripts /usr/bin/python3 -B

demo:
	@scripts/install-packages server
	@scripts/demo

psql:
	@scripts/install-packages server
	@scripts/with-server

test:
	@scripts/install-packages test
	@exec env $(DEBIAN_PYTHON) -m harness.run_tests --only '$(ONLY)' $(SUITES)

test-postgres:
	@scripts/install-packages server
	@pg_config=$$(scripts/provide-postgres 15-assert) && exec env PG_CONFIG=$$pg_config \
		$(DEBIAN_PYTHON) test/postgres/run.py --only '$(ONLY)' $(SUITES)

bench:
	@scripts/install-packages bench
	@exec env $(DEBIAN_PYTHON) -m bench $(OPTIONS)

lint:
	@scripts/install-packages lint
	@scripts/lint

.PHONY: $(COMMANDS)
