// The treebanks of UD 2.16 under CC BY or CC BY-SA that `fast` and `accurate` learn from. Add this to a config.
local root = std.extVar('XLING_TREEBANKS');

{
  assert root != '' : 'XLING_TREEBANKS must name the folder that holds sources/',
  train_data_path: root,
  validation_data_path:: null,
  dataset_reader+: { type: 'xling_sources', words_per_file: 32000 },
  model+: { valid_trees: true, uses_source_languages: true },
}
