// The train and dev files of UD 2.16 under CC BY or CC BY-SA that `fast` and `accurate` learn from.
local files = [
  'UD_Chinese-GSD/zh_gsd-ud-dev',
  'UD_English-EWT/en_ewt-ud-dev',
  'UD_English-EWT/en_ewt-ud-train',
  'UD_Finnish-TDT/fi_tdt-ud-dev',
  'UD_French-GSD/fr_gsd-ud-dev',
  'UD_Georgian-GLC/ka_glc-ud-dev',
  'UD_German-GSD/de_gsd-ud-dev',
  'UD_Hebrew-IAHLTwiki/he_iahltwiki-ud-dev',
  'UD_Indonesian-GSD/id_gsd-ud-dev',
  'UD_Japanese-GSD/ja_gsd-ud-dev',
  'UD_Korean-Kaist/ko_kaist-ud-dev',
  'UD_Latvian-LVTB/lv_lvtb-ud-dev',
  'UD_Maltese-MUDT/mt_mudt-ud-train',
  'UD_Marathi-UFAL/mr_ufal-ud-train',
  'UD_Romanian-RRT/ro_rrt-ud-dev',
  'UD_Russian-Taiga/ru_taiga-ud-dev',
  'UD_Scottish_Gaelic-ARCOSG/gd_arcosg-ud-dev',
  'UD_Swedish-Talbanken/sv_talbanken-ud-dev',
  'UD_Turkish-BOUN/tr_boun-ud-dev',
  'UD_Turkish-Kenet/tr_kenet-ud-dev',
  'UD_Vietnamese-VTB/vi_vtb-ud-train',
  'UD_Welsh-CCG/cy_ccg-ud-train',
];
local root = std.extVar('XLING_TREEBANKS');
local language(file) = std.split(std.split(file, '/')[1], '_')[0];

// Add the result to a config. `leave_out` holds language codes.
function(leave_out=[]) {
  assert root != '' : 'XLING_TREEBANKS must name the folder that holds ud-2.16/',
  train_data_path: ['%s/ud-2.16/%s.conllu*' % [root, file] for file in files if !std.member(leave_out, language(file))],
  validation_data_path:: null,
  // English would otherwise be over a third of the data.
  dataset_reader+: { words_per_file: 32000 },
}
