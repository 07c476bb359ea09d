// The environment variables that configs read. Each may be unset.
local examples = std.strReplace(std.thisFile, 'parts/environment.libsonnet', 'examples/');
local choice(name, options) =
  local value = std.extVar(name);
  if value == '' then options[0]
  else if std.member(options, value) then value
  else error '%s is "%s"; expected one of: %s' % [name, value, std.join(', ', options)];
local train = std.extVar('TRAIN_DATA');
local dev = std.extVar('DEV_DATA');

{
  train_data: if train == '' then examples + 'en-train.conllu' else train,
  dev_data: if train == '' && dev == '' then examples + 'en-dev.conllu' else dev,
  size: choice('SIZE', ['default', 'paper']),
  lexicon: choice('LEXICON', ['subword', 'aligned', 'backbone', 'none']),
  vectors: std.extVar('VECTORS'),
}
