title: "spacy-relvote"
description: >
  Trains and scores the `paper` preset on SemEval-2010 Task 8 (workflow `all`) and on CoNLL04
  (workflow `conll04`). First run `python -m spacy project assets`, or put the files listed
  below in `assets/` yourself, and install the base pipeline.

vars:
  base: "en_core_web_lg"
  config: "configs/paper.cfg"
  gpu: -1
  epochs: 20
  semeval_url: "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus"
  semeval_md5: &semeval_md5 "5ff00cd5dc3b26719c2a89c59b8b0228"
  conll04_url: "https://raw.githubusercontent.com/Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data/CONLL04"
  conll04_train_md5: &conll04_train_md5 "131743b131daa6d558c4b6005adcd1ba"
  conll04_dev_md5: &conll04_dev_md5 "56272cbdf45a49eb54e237c0641ba84f"
  conll04_test_md5: &conll04_test_md5 "7bbe3590eaf09372842f249b8b7c5990"

directories: ["assets", "corpus", "metrics", "training"]

# `project assets` keeps a file whose checksum is wrong, so `convert` checks each one again.
assets:
  - dest: "assets/SemEval2010_task8_all_data.zip"
    url: "${vars.semeval_url}/SemEval2010_task8_all_data.zip"
    checksum: *semeval_md5
    description: "SemEval-2010 Task 8 (Hendrickx et al. 2010), CC BY 3.0"
  - dest: "assets/conll04_train.json"
    url: "${vars.conll04_url}/train_triples.json"
    checksum: *conll04_train_md5
    description: "CoNLL04 (Roth & Yih 2004), SpERT's training split"
  - dest: "assets/conll04_dev.json"
    url: "${vars.conll04_url}/dev_triples.json"
    checksum: *conll04_dev_md5
    description: "CoNLL04, SpERT's dev split"
  - dest: "assets/conll04_test.json"
    url: "${vars.conll04_url}/test_triples.json"
    checksum: *conll04_test_md5
    description: "CoNLL04, SpERT's test split"

workflows:
  all: ["convert", "train", "evaluate"]
  conll04: ["convert-conll04", "train-conll04", "evaluate-conll04"]

commands:
  - name: "convert"
    help: "Parse SemEval, holding out a fixed tenth of the training file as dev"
    script:
      - >-
        python -m spacy relvote convert assets/SemEval2010_task8_all_data.zip
        corpus/semeval/train.spacy --dev corpus/semeval/dev.spacy --member TRAIN_FILE.TXT
        --checksum ${vars.semeval_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert assets/SemEval2010_task8_all_data.zip
        corpus/semeval/test.spacy --member TEST_FILE_FULL.TXT
        --checksum ${vars.semeval_md5} --base '${vars.base}'
    deps: ["assets/SemEval2010_task8_all_data.zip"]
    outputs: ["corpus/semeval/train.spacy", "corpus/semeval/dev.spacy", "corpus/semeval/test.spacy"]

  # An epoch is 144 steps. spaCy counts from 0, so at 144 it would never evaluate the last one.
  - name: "train"
    help: "Train on SemEval, evaluating once an epoch"
    script:
      - >-
        python -m spacy train '${vars.config}' --output training/semeval
        --paths.train corpus/semeval/train.spacy --paths.dev corpus/semeval/dev.spacy
        --paths.base '${vars.base}' --gpu-id ${vars.gpu}
        --training.max_epochs ${vars.epochs} --training.eval_frequency 143
    deps: ["${vars.config}", "corpus/semeval/train.spacy", "corpus/semeval/dev.spacy"]
    outputs: ["training/semeval/model-best"]

  - name: "evaluate"
    help: "Score on SemEval's test set; the vote's Macro-F is the official score"
    script:
      - >-
        python -m spacy relvote evaluate training/semeval/model-best corpus/semeval/test.spacy
        --output metrics/semeval.json --gpu-id ${vars.gpu}
    deps: ["training/semeval/model-best", "corpus/semeval/test.spacy"]
    outputs: ["metrics/semeval.json"]

  - name: "convert-conll04"
    help: "Parse CoNLL04"
    script:
      - >-
        python -m spacy relvote convert assets/conll04_train.json corpus/conll04/train.spacy
        --checksum ${vars.conll04_train_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert assets/conll04_dev.json corpus/conll04/dev.spacy
        --checksum ${vars.conll04_dev_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert assets/conll04_test.json corpus/conll04/test.spacy
        --checksum ${vars.conll04_test_md5} --base '${vars.base}'
    deps: ["assets/conll04_train.json", "assets/conll04_dev.json", "assets/conll04_test.json"]
    outputs: ["corpus/conll04/train.spacy", "corpus/conll04/dev.spacy", "corpus/conll04/test.spacy"]

  - name: "train-conll04"
    help: "Train on CoNLL04"
    script:
      - >-
        python -m spacy train '${vars.config}' --output training/conll04
        --paths.train corpus/conll04/train.spacy --paths.dev corpus/conll04/dev.spacy
        --paths.base '${vars.base}' --gpu-id ${vars.gpu} --training.max_epochs ${vars.epochs}
    deps: ["${vars.config}", "corpus/conll04/train.spacy", "corpus/conll04/dev.spacy"]
    outputs: ["training/conll04/model-best"]

  - name: "evaluate-conll04"
    help: "Score on CoNLL04's test set, with gold entities"
    script:
      - >-
        python -m spacy relvote evaluate training/conll04/model-best corpus/conll04/test.spacy
        --output metrics/conll04.json --gpu-id ${vars.gpu}
    deps: ["training/conll04/model-best", "corpus/conll04/test.spacy"]
    outputs: ["metrics/conll04.json"]
