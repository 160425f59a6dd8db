UPDATE `records` SET `value` = json_insert(
	`value`,
	'$.followers', json_array(`value` ->> '$.task.createdBy.id'),
	'$.task.project', null,
	'$.task.group', null,
	'$.task.rank', 'm' || (`value` ->> '$.task.createdAt'),
	'$.task.directory', '.',
	'$.task.terminals', json_array()
) WHERE `key` = 'state' AND `value` -> '$.task' IS NOT NULL;
