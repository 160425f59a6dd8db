INSERT OR REPLACE INTO `agenda` (`job`, `dueAt`, `failures`, `revision`)
SELECT 'lease', 0, 0, 0 FROM `records` WHERE `key` = 'lease' AND `value` ->> '$.status' != 'none';
