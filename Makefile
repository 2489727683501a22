PYTHON ?= python3
BIN := .venv/bin
SHELL := bash
.SHELLFLAGS := -o pipefail -c
PYTEST := $(BIN)/python -m pytest --numprocesses auto --dist loadgroup

# Public test files (perft counts, EPD suites). Tests that need them skip if they are absent.
export BELLROOK_TEST_DATA ?= ../shared/data

# Takes rows or JSON on stdin, records them in docs/figures.json, and rewrites the manual's tables.
RECORD := $(BIN)/python -m scripts.tables

# Reti against Tartakower, Vienna 1910, before White's ninth move.
DEMO_GAME := e4 c6 d4 d5 Nc3 dxe4 Nxe4 Nf6 Qd3 e5 dxe5 Qa5+ Bd2 Qxe5 O-O-O Nxe4

.PHONY: demo test verify fuzz lint bench boards release speed figures ablation presets wdl ratings matches endings \
	model-matches many-boards drivers history workers marks against-release prove packed billion picture simulator clean

demo: .venv/has-base
	@echo "Reti against Tartakower, Vienna 1910. White is a knight down."
	@$(BIN)/bellrook analyse --device sim --depth 6 --moves "$(DEMO_GAME)"

test: .venv/has-dev simulator
	$(PYTEST)

verify: .venv/has-dev .venv/has-ecp5 .venv/has-ice40 .venv/has-soc simulator
	@scripts/get-riscv-compiler.sh
	$(PYTEST) --thorough

prove: .venv/has-dev
	@command -v cadical >/dev/null || { echo "The proofs need CaDiCaL: apt install cadical"; exit 2; }
	$(PYTEST) --thorough tests/formal

packed: .venv/has-dev .venv/has-ice40 simulator
	@command -v icebox_vlog >/dev/null || { echo "This needs IceStorm: apt install fpga-icestorm"; exit 2; }
	$(BIN)/python -m pytest --thorough --capture=no tests/boards/bitstream/test_packed.py

# A position that has been counted is counted again only once the gateware has changed.
billion: build/leaves-3.json build/leaves-2.json build/leaves-1.json

build/leaves-%.json: scripts/billion.epd $(shell find hdl -name '*.py') | .venv/has-base
	mkdir -p build
	sed -n $*p $< >$@.epd
	$(BIN)/bellrook suite $@.epd --device sim --max-leaves 1000000000 --json >$@.part
	mv $@.part $@
	@cat $@

# Each fuzzer runs for FUZZ_S seconds, from a new seed unless FUZZ_SEED is given.
fuzz: .venv/has-dev
	FUZZ_S=$(or $(FUZZ_S),120) FUZZ_SEED=$(or $(FUZZ_SEED),$$(date +%s)) \
		$(BIN)/python -m pytest tests/fuzz --verbose --capture=no

# One cocotb bench, with waveforms: make bench BENCH=array
bench: .venv/has-dev simulator
	$(BIN)/python -m pytest tests/hdl/test_benches.py --waves -s -k "$(or $(BENCH),cell)"

# mypy cannot follow setuptools' map from folders to packages, so it gets a tree of links.
lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/bellrook
	for part in hdl boards sim host; do ln -sfn ../../../$$part build/typing/bellrook/$$part; done
	for part in scripts examples; do ln -sfn ../../$$part build/typing/$$part; done
	cd build/typing && ../../$(BIN)/mypy --config-file ../../pyproject.toml bellrook scripts examples

# All of them, or some: make boards BOARDS=ulx3s-25f
boards: .venv/has-ecp5 .venv/has-ice40 .venv/has-usb
	$(BIN)/python -m scripts.build_boards $(BOARDS)

release: .venv/has-ecp5 .venv/has-ice40 .venv/has-usb
	rm -rf build/release
	$(BIN)/python scripts/release.py build/release $(BOARDS)

# It goes on where it stopped. To run some parts alone: make speed FLAGS="software ulx3s-85f"
speed: .venv/has-base
	$(BIN)/python -m scripts.record_speed $(FLAGS)

many-boards: .venv/has-base
	$(BIN)/python scripts/many_boards.py

figures: .venv/has-ecp5 .venv/has-ice40
	$(BIN)/python scripts/figures.py
	$(BIN)/python scripts/block_figures.py | $(RECORD) blocks

# These games read no clock. A long run goes on from its log; after a change to the code, add
# FLAGS=--force to start it afresh. FLAGS may also be --workers N.
COMPARE = $(BIN)/bellrook compare --json $(FLAGS)

# Most techniques need pvs and the table, so those two stay on while the others are studied.
STUDIED := table-cuts killers quiet-order null-move reductions futility reverse-futility \
	losing-captures check-extension insufficient-material history late-moves exchanges \
	late-move-pruning counter-moves correction quiescence-table threat-history internal-reductions \
	history-order

ablation presets: COMPARE += --cycles 200000
ablation: .venv/has-base
	mkdir -p build
	$(COMPARE) $(STUDIED:%=--study %) --games 1200 --log build/study.jsonl | $(RECORD) techniques
	for name in pvs table; do \
		$(COMPARE) --without $$name --games 100 --log build/$$name.jsonl \
			| $(RECORD) presets "no \`$$name\`" || exit; \
	done

NARROW := --weights hdl/weights/network-32.json
MEDIUM := $(NARROW) --without history-order,threat-history
presets: COMPARE += --games 300
presets: .venv/has-base
	$(COMPARE) $(NARROW) | $(RECORD) presets "32 neurons"
	$(COMPARE) $(MEDIUM) | $(RECORD) presets "32 neurons, and the techniques of a 25F"
	$(COMPARE) $(MEDIUM) --without exchanges,counter-moves,correction \
		| $(RECORD) presets "32 neurons, and the techniques of a build for raw speed"
	$(COMPARE) --evaluator classic | $(RECORD) presets "the classic evaluator"
	$(COMPARE) --opponent-limit 400000 | $(RECORD) presets "half the other's cycles"

# The last three are slow, and lose so plainly that fewer games will do.
drivers: .venv/has-base
	mkdir -p build
	$(BIN)/python scripts/drivers.py | $(RECORD) driver-work
	for games in bns:100 mtdf:100 sss:20 bstar:40 mcts:40; do driver=$${games%:*}; \
		$(COMPARE) --driver $$driver --cycles 1000000 --games $${games#*:} --log build/$$driver.jsonl \
			| $(RECORD) drivers "\`$$driver\`" || exit; \
	done

history: .venv/has-cluster
	$(BIN)/bellrook history --games 4 --workers $$(nproc) --plot docs/history.svg --force --json \
		| $(RECORD) machines

# It needs two idle cores.
workers: .venv/has-cluster
	$(BIN)/python scripts/workers.py

wdl: .venv/has-base
	$(BIN)/python scripts/fit_wdl.py "$(BELLROOK_TEST_DATA)/openings.epd"

ratings: .venv/has-base
	$(BIN)/python scripts/measure_elo.py "$(BELLROOK_TEST_DATA)/openings.epd" | $(RECORD) ratings

# RELEASE is a checkout of the last release, with its own .venv.
RELEASE ?= ../release
against-release: .venv/has-base
	mkdir -p build
	$(BIN)/python scripts/compare_speed.py "$(RELEASE)/.venv/bin/python"
	$(BIN)/python scripts/time_commands.py "$(RELEASE)/.venv/bin/python" "$(BELLROOK_TEST_DATA)" \
		build/time-commands
	$(BIN)/python scripts/time_to_depth.py "$(BELLROOK_TEST_DATA)/openings.epd" \
		"$(RELEASE)/.venv/bin/python" build/time-to-depth.jsonl
	$(COMPARE) --against "'$(RELEASE)/.venv/bin/bellrook'" --host --nodes 100000 --games 400 \
		--log build/against-release.jsonl

# Games on real clocks need an idle machine. Debian's engines are in /usr/games.
matches model-matches endings marks: export PATH := $(PATH):/usr/games

# Ten games at a time are kept, so that a run goes on where it stopped. Give make -j for more cores.
rounds = $(foreach round,0 1 2 3 4 5 6 7 8 9,build/games/$(1)/$(2)/$(round).json)

matches: $(call rounds,twin,ethereal-chess)
	cat $^ | $(RECORD) matches '`twin` against Ethereal 12 at 10+0.1'
	for limit in 2,000 10,000; do \
		$(COMPARE) --opponent stockfish --host --nodes 100000 --opponent-limit $${limit/,} --games 100 \
			--openings "$(BELLROOK_TEST_DATA)/openings.epd" --log build/stockfish-$$limit.jsonl \
			| $(RECORD) matches "\`twin\` with 100,000 nodes a move, against Stockfish 15.1 with $$limit" || exit; \
	done

model-matches: $(call rounds,ulx3s-85f,ethereal-chess) $(call rounds,ulx3s-85f,stockfish)
	cat $(call rounds,ulx3s-85f,ethereal-chess) | $(RECORD) matches '`model:ulx3s-85f` against Ethereal 12 at 10+0.1'
	cat $(call rounds,ulx3s-85f,stockfish) | $(RECORD) matches '`model:ulx3s-85f` against Stockfish 15.1 at 10+0.1'

build/games/%.json: | .venv/has-base
	mkdir -p $(@D)
	$(BIN)/bellrook match --device $(if $(filter twin/%,$*),,model:)$(firstword $(subst /, ,$*)) \
		--opponent $(notdir $(*D)) --seed $(*F) --games 10 --tc 10+0.1 \
		--openings "$(BELLROOK_TEST_DATA)/openings.epd" --resign-score 400 --draw-score 15 \
		--max-moves 130 --pgn build/games/$*.pgn --force --json >$@.part
	mv $@.part $@

endings: .venv/has-base
	$(BIN)/python scripts/endings.py "$(BELLROOK_TEST_DATA)/syzygy"
	$(BIN)/python scripts/endings.py "$(BELLROOK_TEST_DATA)/syzygy" BN

marks: .venv/has-base
	mkdir -p build
	$(BIN)/python scripts/annotation_accuracy.py "$(BELLROOK_TEST_DATA)/openings.epd" \
		build/marks.jsonl --device twin

picture: .venv/has-dev
	$(BIN)/python -m pytest --thorough tests/host/gui -k "race_on_a_model and chromium"
	cp build/screenshots/picture-chrome.png docs/gui.png

simulator: .venv/has-base
	@scripts/get-simulator.sh "$(CURDIR)/.venv/verilator"

.venv/has-base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/has-%: .venv/has-base
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@

clean:
	rm -rf .venv build
