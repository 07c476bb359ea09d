// The paper's models: `encoder` is 'self_attention' or 'rnn', and `decoder` is 'graph' or 'stack'.
local environment = import 'environment.libsonnet';
local lexicons = import 'lexicons.libsonnet';
local training = import 'training.libsonnet';

function(encoder, decoder, positions='undirected')
  local at_paper_size = environment.size == 'paper';
  local sized(default, paper) = if at_paper_size then paper else default;
  local is_rnn = encoder == 'rnn';
  local is_stack = decoder == 'stack';
  // The stack-pointer models learn more slowly than the graph models, so they train for longer, with Muon.
  local dropout =
    if is_rnn then sized(if is_stack then 0.2 else 0.15, 0.33) else sized(if is_stack then 0.08 else 0.05, 0.2);

  local lexicon = lexicons[environment.lexicon];
  local tag_dim = sized(if lexicon == null then 128 else 48, 50);
  local word_dim = if lexicon == null then 0 else sized(80, 300);

  local encoders = {
    self_attention: {
      type: 'xling_self_attention',
      positions: positions,
      // A stack-pointer decoder takes dependents from left to right, so it must know which end is the left.
      // An ordinary distance to the root tells it, as in the paper.
      root_first: !is_stack,
      layers: sized(4, 6),
      heads: sized(4, 8),
      head_dim: sized(32, 64),
      feedforward_dim: sized(if is_stack then 256 else 192, 512),
      position_dim: sized(32, 50),
      attention_dropout: sized(0, 0.2),
      relu_dropout: sized(0, 0.1),
      residual_dropout: sized(0, 0.2),
      input_dim: tag_dim + word_dim,
    },
    rnn: sized(
      { type: 'xling_bilstm', num_layers: 2, hidden_size: 128, dropout: dropout },
      {
        type: 'stacked_bidirectional_lstm',
        num_layers: 3,
        hidden_size: 300,
        recurrent_dropout_probability: dropout,
        layer_dropout_probability: dropout,
        use_highway: false,
      }
    ) + { input_size: tag_dim + word_dim },
  };

  local scorer = { arc_dim: sized(96, 512), label_dim: sized(48, 128), dropout: dropout };
  local decoders = {
    graph: scorer,
    stack: scorer {
      beam_size: 5,
      // These two act only in parsing. They were chosen on other languages' dev files.
      skip_penalty: 5,
      temperature: 2.5,
      decoder_input_dim: sized(96, 256),
      hidden_dim: sized(128, 300),
      decoder_input_dropout: dropout,
      recurrent_dropout: sized(0, if is_rnn then 0.33 else 0.1),
      start_state: if is_rnn then 'ends' else 'attention',
    },
  };

  local model = {
    type: 'xling_' + decoder,
    lexicon: lexicon,
    inputs: {
      tag_dim: tag_dim,
      // The paper's 300 features go in as they are.
      word_dim: if lexicon == null || lexicon.dim == word_dim then null else word_dim,
      word_dropout: sized(0.2, dropout),
      feature_dropout: sized(0.2, if is_rnn then dropout else 0),
    },
    encoder: encoders[encoder],
    decoder: decoders[decoder],
    dropout: dropout,
  };

  local hidden_matrices = 'encoder.*weight|decoder[.](lstm[.]weight|.*0[.]weight|word_input[.]weight|start_cell[.]weight)';

  if !at_paper_size && is_stack then training(
    model { bfloat16: true },
    epochs=if is_rnn then 14 else 20,
    rate=8e-3,
    batch_words=1200,
    weight_decay=0.1,
    orthogonal=hidden_matrices,
  )
  else if !at_paper_size then training(model, epochs=10, rate=3e-3, batch_words=700)
  // An English sentence has 17 positions on average, and the paper's batches have 32 or 80 sentences.
  else training(model, epochs=1000, rate=null, batch_words=17 * (if is_rnn then 32 else 80)) + {
    trainer+: {
      optimizer: { type: 'adam', lr: if is_rnn then 1e-3 else 1e-4, betas: [0.9, 0.9], eps: 1e-4 },
    },
  }
