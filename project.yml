title: "spacy-relvote"
description: >
  Trains and scores the `paper` preset on SemEval-2010 Task 8 (workflow `all`), on CoNLL04
  (workflow `conll04`) and on your licensed copy of ACE 2005 (workflow `ace05`, with `vars.ace`).
  The workflows `table1` to `table6` regenerate the paper's tables.
  The workflow `starter` rebuilds the starter, and needs `vars.texts` and en_core_web_sm, _md and _lg.
  First run `python -m spacy project assets`, or put the files listed below in `assets/`
  yourself, and install the base pipeline.

vars:
  base: "en_core_web_lg"
  config: "configs/paper.cfg"
  gpu: -1
  epochs: 20
  # For the tables: how many runs train at a time.
  processes: 2
  semeval_url: "https://raw.githubusercontent.com/sahitya0000/Relation-Classification/8eebbf2727013aaaa5ecd18b1f4732bd848e1e1c/corpus"
  semeval_md5: &semeval_md5 "5ff00cd5dc3b26719c2a89c59b8b0228"
  conll04_url: "https://raw.githubusercontent.com/Coopercoppers/PFN/6173b3e6b048d1307766ee5d2f8178b30d6675b2/data/CONLL04"
  conll04_train_md5: &conll04_train_md5 "131743b131daa6d558c4b6005adcd1ba"
  conll04_dev_md5: &conll04_dev_md5 "56272cbdf45a49eb54e237c0641ba84f"
  conll04_test_md5: &conll04_test_md5 "7bbe3590eaf09372842f249b8b7c5990"
  # The unpacked LDC2006T06. It is licensed, so `project assets` cannot fetch it.
  ace: "assets/ace_2005_td_v7"
  ace_split_url: "https://raw.githubusercontent.com/mgormley/ace-data-prep/7023800051a97f50d18f582c0faea354c9d47dfc/config/pm13_folds"
  ace_dev_md5: &ace_dev_md5 "2036608ee1432e92d266575c5803ba28"
  ace_test_md5: &ace_test_md5 "9074d506b4f3d4a1e8c2c4fbea905a61"
  # The starter's texts. starter/labelled/README.md says what the folder holds.
  texts: "assets/texts"
  knowledgenet_url: "https://raw.githubusercontent.com/diffbot/knowledge-net/abc4ed3ebb88bfde8c1f02709371324ae6347ba0"
  alt_url: "https://raw.githubusercontent.com/prajdabre/yanmtt/26471ae83231bc3aa2461c229b08062eccac9b9a/examples/data"

directories: ["assets", "corpus", "metrics", "training"]

# `project assets` keeps a file whose checksum is wrong, so `convert` checks its inputs again.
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
  - dest: "assets/ace05_bc0.files"
    url: "${vars.ace_split_url}/bc0.files"
    checksum: *ace_dev_md5
    description: "ACE 2005, the ids of the dev half of bc (Gormley et al. 2015)"
  - dest: "assets/ace05_bc1.files"
    url: "${vars.ace_split_url}/bc1.files"
    checksum: *ace_test_md5
    description: "ACE 2005, the ids of the test half of bc"
  - dest: "assets/knowledgenet.zip"
    url: "${vars.knowledgenet_url}/human_readable-v10-notest.zip"
    checksum: "c1fcc3731a9ec3b4a04d6e885f1f150b"
    description: "KnowledgeNet (Mesquita et al. 2019), CC BY-SA 4.0"
  - dest: "assets/alt_train.txt"
    url: "${vars.alt_url}/train.en"
    checksum: "a2a8c9a2993214b6b232b1c19596502b"
    description: "English Wikinews in the ALT corpus (NICT; Riza et al. 2016), CC BY 4.0, train part"
  - dest: "assets/alt_dev.txt"
    url: "${vars.alt_url}/dev.en"
    checksum: "dc7b4193a2cb02def19baf9968efbcb9"
    description: "English Wikinews in the ALT corpus (NICT; Riza et al. 2016), CC BY 4.0, dev part"
  - dest: "assets/alt_test.txt"
    url: "${vars.alt_url}/test.en"
    checksum: "938f4497759fe3cd03f4d47dd76a0841"
    description: "English Wikinews in the ALT corpus (NICT; Riza et al. 2016), CC BY 4.0, test part"

workflows:
  starter:
    - "starter-draft"
    - "starter-train"
    - "starter-tune"
    - "starter-host-corpus"
    - "starter-host-train"
    - "starter-export"
    - "starter-score"
  all: ["convert", "train", "evaluate"]
  conll04: ["convert-conll04", "train-conll04", "evaluate-conll04"]
  ace05: ["convert-ace05", "train-ace05", "evaluate-ace05"]
  table1: ["convert-conll04", "grid-table1"]
  table2: ["convert-conll04", "grid-table2"]
  table3: ["convert-conll04", "grid-table3"]
  table4: ["convert-ace05", "grid-table4"]
  table5: ["convert-with-names", "grid-table5"]
  table6: ["convert-conll04", "grid-table6"]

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

  - name: "train"
    help: "Train on SemEval"
    script:
      - >-
        python -m spacy train '${vars.config}' --output training/semeval
        --paths.train corpus/semeval/train.spacy --paths.dev corpus/semeval/dev.spacy
        --paths.base '${vars.base}' --gpu-id ${vars.gpu}
        --training.max_epochs ${vars.epochs}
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

  - name: "convert-ace05"
    help: "Parse ACE 2005: bn and nw to train on, half of bc as dev, and three test domains"
    script:
      - >-
        python -m spacy relvote convert '${vars.ace}' corpus/ace05/train.spacy
        --domains bn,nw --base '${vars.base}'
      - >-
        python -m spacy relvote convert '${vars.ace}' corpus/ace05/dev.spacy
        --ids assets/ace05_bc0.files --ids-checksum ${vars.ace_dev_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert '${vars.ace}' corpus/ace05/bc.spacy
        --ids assets/ace05_bc1.files --ids-checksum ${vars.ace_test_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert '${vars.ace}' corpus/ace05/cts.spacy
        --domains cts --base '${vars.base}'
      - >-
        python -m spacy relvote convert '${vars.ace}' corpus/ace05/wl.spacy
        --domains wl --base '${vars.base}'
    deps: ["${vars.ace}", "assets/ace05_bc0.files", "assets/ace05_bc1.files"]
    outputs:
      - "corpus/ace05/train.spacy"
      - "corpus/ace05/dev.spacy"
      - "corpus/ace05/bc.spacy"
      - "corpus/ace05/cts.spacy"
      - "corpus/ace05/wl.spacy"

  - name: "train-ace05"
    help: "Train on ACE 2005, on pairs with at most three mentions between them"
    script:
      - >-
        python -m spacy train '${vars.config}' --output training/ace05
        --paths.train corpus/ace05/train.spacy --paths.dev corpus/ace05/dev.spacy
        --paths.base '${vars.base}' --gpu-id ${vars.gpu} --training.max_epochs ${vars.epochs}
        --components.relation_voter.candidates.max_between 3
        --components.relation_voter.candidates.count_by start
    deps: ["${vars.config}", "corpus/ace05/train.spacy", "corpus/ace05/dev.spacy"]
    outputs: ["training/ace05/model-best"]

  - name: "evaluate-ace05"
    help: "Score on bc, cts and wl, each alone and with gold mentions (the paper's Table 4)"
    script:
      - >-
        python -m spacy relvote evaluate training/ace05/model-best corpus/ace05/bc.spacy
        --output metrics/ace05-bc.json --gpu-id ${vars.gpu}
      - >-
        python -m spacy relvote evaluate training/ace05/model-best corpus/ace05/cts.spacy
        --output metrics/ace05-cts.json --gpu-id ${vars.gpu}
      - >-
        python -m spacy relvote evaluate training/ace05/model-best corpus/ace05/wl.spacy
        --output metrics/ace05-wl.json --gpu-id ${vars.gpu}
    deps:
      - "training/ace05/model-best"
      - "corpus/ace05/bc.spacy"
      - "corpus/ace05/cts.spacy"
      - "corpus/ace05/wl.spacy"
    outputs: ["metrics/ace05-bc.json", "metrics/ace05-cts.json", "metrics/ace05-wl.json"]

  - name: "convert-with-names"
    help: "Parse SemEval as `convert` does, and store the base's name tags"
    script:
      - >-
        python -m spacy relvote convert assets/SemEval2010_task8_all_data.zip
        corpus/semeval-names/train.spacy --dev corpus/semeval-names/dev.spacy --names
        --member TRAIN_FILE.TXT --checksum ${vars.semeval_md5} --base '${vars.base}'
      - >-
        python -m spacy relvote convert assets/SemEval2010_task8_all_data.zip
        corpus/semeval-names/test.spacy --names
        --member TEST_FILE_FULL.TXT --checksum ${vars.semeval_md5} --base '${vars.base}'
    deps: ["assets/SemEval2010_task8_all_data.zip"]
    outputs: ["corpus/semeval-names"]

  # A grid skips the runs that its output folder holds, so these list no deps or outputs.
  - name: "grid-table1"
    help: "The 24 recurrent networks, on CoNLL04"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table1.yml --output metrics/tables/conll04
        --train corpus/conll04/train.spacy --dev corpus/conll04/dev.spacy
        --test corpus/conll04/test.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "grid-table2"
    help: "Ensembles, stacks and votes, on CoNLL04"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table2.yml --output metrics/tables/conll04
        --train corpus/conll04/train.spacy --dev corpus/conll04/dev.spacy
        --test corpus/conll04/test.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "grid-table3"
    help: "Hybrids and hybrid voting, on CoNLL04"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table3.yml --output metrics/tables/conll04
        --train corpus/conll04/train.spacy --dev corpus/conll04/dev.spacy
        --test corpus/conll04/test.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "grid-table4"
    help: "The main systems on each test domain, on ACE 2005"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table4.yml --output metrics/tables/ace05
        --train corpus/ace05/train.spacy --dev corpus/ace05/dev.spacy
        --test corpus/ace05/bc.spacy --test corpus/ace05/cts.spacy --test corpus/ace05/wl.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "grid-table5"
    help: "The main systems, on SemEval"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table5.yml --output metrics/tables/semeval
        --train corpus/semeval-names/train.spacy --dev corpus/semeval-names/dev.spacy
        --test corpus/semeval-names/test.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "grid-table6"
    help: "The CNN and the GRU by label, on CoNLL04"
    script:
      - >-
        python -m spacy relvote grid configs/tables/table6.yml --output metrics/tables/conll04
        --train corpus/conll04/train.spacy --dev corpus/conll04/dev.spacy
        --test corpus/conll04/test.spacy
        --base '${vars.base}' --set training.max_epochs=${vars.epochs}
        --n-process ${vars.processes} --gpu-id ${vars.gpu}

  - name: "starter-draft"
    help: "Train briefly on the model-labelled sentences, for a tagger of KnowledgeNet's mentions"
    script:
      - python -m starter corpus ${vars.texts} corpus/starter-draft
      - >-
        python -m spacy train starter/pipeline.cfg --output training/starter-draft
        --paths.train corpus/starter-draft/train.spacy --paths.dev corpus/starter-draft/dev.spacy
        --initialize.after_init.epochs 3 --gpu-id ${vars.gpu}
    deps: ["starter/labelled", "starter/pipeline.cfg"]
    outputs: ["training/starter-draft/model-best"]

  - name: "starter-train"
    help: "Train the starter pipeline on those sentences and KnowledgeNet"
    script:
      - >-
        python -m starter corpus ${vars.texts} corpus/starter
        --knowledgenet assets/knowledgenet.zip --tagger training/starter-draft/model-best
      - >-
        python -m spacy train starter/pipeline.cfg --output training/starter
        --paths.train corpus/starter/train.spacy --paths.dev corpus/starter/dev.spacy
        --gpu-id ${vars.gpu}
    deps: ["assets/knowledgenet.zip", "training/starter-draft/model-best"]
    outputs: ["training/starter/model-best"]

  - name: "starter-tune"
    help: "Train it further, with more of the rare labels and the written sentences"
    script:
      - python -m starter tuning training/starter/model-best corpus/starter/train.spacy corpus/starter-tune
      - >-
        python -m spacy train corpus/starter-tune/config.cfg --output training/starter-tune
        --paths.train corpus/starter-tune/train.spacy --paths.dev corpus/starter/dev.spacy
        --gpu-id ${vars.gpu}
    deps: ["training/starter/model-best", "starter/written"]
    outputs: ["training/starter-tune/model-best"]

  - name: "starter-host-corpus"
    help: "Parse the same text with the three English pipelines"
    script:
      - python -m starter host-corpus ${vars.texts} assets/knowledgenet.zip corpus/starter-host
    deps: ["assets/knowledgenet.zip", "starter/labelled"]
    outputs: ["corpus/starter-host"]

  - name: "starter-host-train"
    help: "Train the default relation_voter on it, with a word table of its own"
    script:
      - python -m spacy relvote init-config training/starter-host.cfg --preset starter --base en_core_web_lg --force
      - >-
        python -m spacy train training/starter-host.cfg --output training/starter-host
        --paths.train corpus/starter-host/train.spacy --paths.dev corpus/starter-host/dev.spacy
        --initialize.components.relation_voter.from_starter false
        --components.relation_voter.features.own_words 30000
        --components.relation_voter.features.min_count 46
        --components.relation_voter.candidates.window 0
        --initialize.after_init.epochs 4 --initialize.after_init.falloff 0
        --initialize.after_init.evaluations 1 --training.batcher.size 200
        --training.dropout 0.2 --training.optimizer.row_rate 0.01 --gpu-id ${vars.gpu}
    deps: ["corpus/starter-host"]
    outputs: ["training/starter-host/model-best"]

  - name: "starter-export"
    help: "Put both into the package"
    script:
      - python -m starter export training/starter-tune/model-best
      - python -m starter host-export training/starter-host/model-best

  - name: "starter-score"
    help: "Score them from raw text on the news, KnowledgeNet's fold 4 and CoNLL04's test set"
    script:
      - >-
        python -m starter score ${vars.texts} assets/knowledgenet.zip metrics/starter.json
        --conll04 assets/conll04_test.json
      - >-
        python -m starter score ${vars.texts} assets/knowledgenet.zip metrics/starter-host.json
        --conll04 assets/conll04_test.json --model en_core_web_sm
      - python -m starter bias ${vars.texts}

  - name: "encoder"
    help: "Pretrain the English sentence encoder, and put its weights into the package"
    script:
      - python -m starter encoder assets/alt_train.txt assets/alt_dev.txt assets/alt_test.txt
    deps: ["assets/alt_train.txt", "assets/alt_dev.txt", "assets/alt_test.txt"]
