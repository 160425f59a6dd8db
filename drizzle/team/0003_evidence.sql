UPDATE `task_index` SET `summary` = json_insert(`summary`, '$.verdict', 'unverified', '$.pull', null);
