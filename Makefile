MODULE_big = widecol
EXTENSION = widecol
DATA = sql/widecol--0.1.sql
OBJS = $(patsubst %.c,%.o,$(wildcard src/*.c src/*/*.c))

PG_CPPFLAGS = -Isrc '-DPGDLLEXPORT=__attribute__((visibility("default")))'
PG_CFLAGS = -fvisibility=hidden -MMD
SHLIB_LINK = -llz4
override with_llvm = no

PG_CONFIG ?= pg_config
include $(shell $(PG_CONFIG) --pgxs)
-include $(OBJS:.o=.d)
