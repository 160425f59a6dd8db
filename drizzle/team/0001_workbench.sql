CREATE TABLE `agenda` (
	`job` text PRIMARY KEY NOT NULL,
	`dueAt` integer NOT NULL,
	`failures` integer NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `inbox` (
	`task` text NOT NULL,
	`person` text NOT NULL,
	`kind` text,
	`since` integer DEFAULT 0 NOT NULL,
	`readThrough` integer DEFAULT 0 NOT NULL,
	`doneThrough` integer DEFAULT 0 NOT NULL,
	`unread` integer DEFAULT false NOT NULL,
	`alertAt` integer,
	PRIMARY KEY(`task`, `person`)
);
--> statement-breakpoint
CREATE INDEX `inbox_by_need` ON `inbox` (`person`,`kind`,`since`);--> statement-breakpoint
CREATE INDEX `inbox_by_unread` ON `inbox` (`person`,`unread`,`since`);--> statement-breakpoint
CREATE INDEX `inbox_by_alert` ON `inbox` (`alertAt`);--> statement-breakpoint
CREATE TABLE `passages` (
	`id` integer PRIMARY KEY NOT NULL,
	`task` text NOT NULL,
	`position` integer NOT NULL,
	`source` text NOT NULL,
	`text` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `passages_by_task` ON `passages` (`task`,`position`);--> statement-breakpoint
ALTER TABLE `task_index` ADD `place` text DEFAULT 'none' NOT NULL;--> statement-breakpoint
ALTER TABLE `task_index` ADD `rank` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `task_index` ADD `title` text DEFAULT '' NOT NULL;--> statement-breakpoint
CREATE INDEX `task_index_by_place` ON `task_index` (`place`,`archived`,`updatedAt`,`id`);--> statement-breakpoint
CREATE INDEX `task_index_by_rank` ON `task_index` (`place`,`archived`,`rank`,`id`);--> statement-breakpoint
CREATE VIRTUAL TABLE `passage_index` USING fts5(`text`, content='', contentless_delete=1, tokenize='trigram case_sensitive 1');--> statement-breakpoint
UPDATE `task_index` SET
	`rank` = 'm' || (`summary` ->> '$.createdAt'),
	`title` = lower(`summary` ->> '$.title'),
	`summary` = json_insert(`summary`, '$.project', null, '$.group', null, '$.attention', null, '$.rank', 'm' || (`summary` ->> '$.createdAt'));
