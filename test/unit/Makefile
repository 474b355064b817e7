# Tests of code that needs no server, built with AddressSanitizer and UBSan.
#
#   make check             runs them
#   make check SEEDS=50000 tries more random cases

PG_CONFIG ?= pg_config
SEEDS ?= 1000

SRC = ../../src
BUILD := ../../build/unit-$(firstword $(shell $(PG_CONFIG) | cksum))

SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
UNIT_CPPFLAGS := -D_GNU_SOURCE -I$(SRC) -isystem $(shell $(PG_CONFIG) --includedir-server)
UNIT_CFLAGS = -std=gnu23 -g -O1 -Wall -Wdeclaration-after-statement -fno-strict-aliasing $(SANITIZE)
UNIT_LIBS := -L$(shell $(PG_CONFIG) --pkglibdir) -L$(shell $(PG_CONFIG) --libdir) \
	-Wl,-rpath,$(shell $(PG_CONFIG) --libdir) -lpgcommon -lpgport -llz4 -lm

COLUMN_SOURCES = $(patsubst %,$(SRC)/format/%.c, \
	bitpack byte_strings column floats frame huffman integers_decode integers_encode payload)

.PHONY: check clean

check: $(BUILD)/column_test
	$(BUILD)/column_test $(SEEDS)

$(BUILD)/column_test: column_test.c $(COLUMN_SOURCES) $(wildcard $(SRC)/format/*.h) Makefile
	mkdir -p $(BUILD)
	$(CC) $(UNIT_CPPFLAGS) $(UNIT_CFLAGS) -o $@ $(filter %.c,$^) $(UNIT_LIBS)

clean:
	rm -rf $(BUILD)
