PYTHON ?= python3.11
VENV ?= .venv
BIN := $(VENV)/bin
PLUGIN := --include-package xling_parser
GPU := $(shell command -v nvidia-smi)
# Without a GPU, take the CPU build of torch: from PIP_FIND_LINKS if it is there, else from PyTorch's own index.
CPU_TORCH := $(if $(GPU),,$(if $(filter Linux,$(shell uname)),yes))
CPU_FLAGS := $(if $(PIP_FIND_LINKS),--find-links $(PIP_FIND_LINKS) -c $(CURDIR)/constraints-cpu.txt,--torch-backend cpu)
ALLENNLP := allennlp==2.10.1
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python -e ".[train,test]"

.PHONY: install demo morphology splitters test lint wheel-check train-check

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet uv
	$(if $(CPU_TORCH),$(INSTALL) $(CPU_FLAGS) ||) $(INSTALL)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps $(ALLENNLP)
	touch $@

demo: install
	rm -rf runs/demo && mkdir -p runs/demo
	@echo "== A shipped model parses verb-first Welsh and verb-last Japanese"
	for language in cy ja; do \
	  $(BIN)/xling parse --model fast-en examples/$$language.conllu -o runs/demo/$$language.conllu && \
	  $(BIN)/xling draw runs/demo/$$language.conllu -s 1 && \
	  $(BIN)/xling score examples/$$language.conllu runs/demo/$$language.conllu | head -n 3 || exit 1; \
	done
	@echo "== AllenNLP trains a toy model on the English examples, then parses and scores other languages"
	LEXICON=none $(BIN)/allennlp train training_configs/selfatt_graph.jsonnet -s runs/demo/model $(PLUGIN) \
	  -o '{"trainer.num_epochs": 60}' > runs/demo/train.log 2>&1 || { tail -n 20 runs/demo/train.log; exit 1; }
	$(BIN)/allennlp predict runs/demo/model/model.tar.gz examples/fr.conllu --use-dataset-reader --silent \
	  --output-file runs/demo/fr.conllu $(PLUGIN) > runs/demo/predict.log 2>&1 || { tail -n 20 runs/demo/predict.log; exit 1; }
	$(BIN)/allennlp evaluate runs/demo/model/model.tar.gz examples/fr.conllu,examples/fi.conllu,examples/ja.conllu \
	  $(PLUGIN) 2>&1 | grep -o 'examples/.*  paper_uas.*'

# Rebuild a shipped model, such as `make model-fast-en`. XLING_TREEBANKS holds ud-2.2/ and sources/.
model-%: install
	$(if $(XLING_TREEBANKS),,$(error XLING_TREEBANKS must name the folder of treebanks))
	TRAIN_DATA="$(XLING_TREEBANKS)/ud-2.2/UD_English-EWT/en_ewt-ud-train.conllu*" DEV_DATA= OMP_NUM_THREADS=1 \
	  $(BIN)/allennlp train training_configs/$(subst -,_,$*).jsonnet -s runs/$* --force $(PLUGIN) \
	  $(if $(GPU),-o '{"trainer.use_amp": true}')
	$(BIN)/xling export runs/$*/model.tar.gz -o xling_parser/runtime/models/$* --half

# Rebuild the lemmas, features and subtypes that are shipped for the source languages.
morphology: install
	$(if $(XLING_TREEBANKS),,$(error XLING_TREEBANKS must name the folder of treebanks))
	OMP_NUM_THREADS=1 $(BIN)/python -m xling_parser.training.source_morphology "$(XLING_TREEBANKS)"

# Rebuild the splitters of the source languages, and what recognises them.
splitters: install
	$(if $(XLING_TREEBANKS),,$(error XLING_TREEBANKS must name the folder of treebanks))
	$(BIN)/python -m xling_parser.text.build "$(XLING_TREEBANKS)"

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Install the wheel away from the checkout, where it meets the newest releases of its libraries.
wheel-check: install
	PYTHON=$(PYTHON) UV=$(abspath $(BIN))/uv TORCH_FLAGS="$(if $(CPU_TORCH),$(CPU_FLAGS))" .ci/check-wheel

# Install for training with pip alone, from the last commit. It takes several GB, so CI leaves it out.
train-check:
	PYTHON=$(PYTHON) ALLENNLP=$(ALLENNLP) .ci/check-training
