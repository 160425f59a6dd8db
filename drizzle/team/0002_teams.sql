CREATE TABLE `whereabouts` (
	`person` text NOT NULL,
	`kind` text NOT NULL,
	`id` text NOT NULL,
	`reviewAt` integer NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`person`, `kind`, `id`)
);
--> statement-breakpoint
CREATE INDEX `whereabouts_by_review` ON `whereabouts` (`reviewAt`);--> statement-breakpoint
ALTER TABLE `inbox` ADD `call` text;--> statement-breakpoint
ALTER TABLE `task_index` ADD `privateTo` text;--> statement-breakpoint
UPDATE `task_index` SET
	`privateTo` = `summary` ->> '$.createdBy.id',
	`summary` = json_insert(`summary`, '$.shared', json('false'), '$.owner', `summary` -> '$.createdBy', '$.assignee', null);
