UPDATE `records` SET `value` = json_insert(
	`value`,
	'$.task.ownChecks', json_array(),
	'$.task.checkRetries', 0,
	'$.task.attempts', json_array(),
	'$.task.tree', null,
	'$.task.unpushed', json_array(),
	'$.task.review', null,
	'$.task.reviewOf', null,
	'$.task.delivery', null,
	'$.task.conflicts', json_array(),
	'$.task.standing', null,
	'$.task.turn.tree', null
) WHERE `key` = 'state' AND `value` -> '$.task' IS NOT NULL;
