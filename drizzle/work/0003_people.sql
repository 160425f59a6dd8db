UPDATE `records` SET `value` = json_insert(
	`value`,
	'$.calls', json_object(),
	'$.handovers', 0,
	'$.turnBy', `value` -> '$.task.createdBy',
	'$.task.owner', `value` -> '$.task.createdBy',
	'$.task.shared', json('false'),
	'$.task.assignee', null
) WHERE `key` = 'state' AND `value` -> '$.task' IS NOT NULL;
