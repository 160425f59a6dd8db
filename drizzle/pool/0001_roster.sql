CREATE TABLE `roster` (
	`id` text PRIMARY KEY NOT NULL,
	`team` text NOT NULL,
	`labels` text DEFAULT '[]' NOT NULL,
	`drainBy` integer,
	`version` text,
	`profile` text,
	`problem` text,
	`capacity` integer DEFAULT 0 NOT NULL,
	`isStopping` integer DEFAULT false NOT NULL,
	`standbys` text DEFAULT '[]' NOT NULL,
	`snapshots` text DEFAULT '[]' NOT NULL,
	`absentSince` integer
);
--> statement-breakpoint
CREATE TABLE `__new_erasures` (
	`task` text NOT NULL,
	`runner` text NOT NULL,
	`before` integer NOT NULL,
	PRIMARY KEY(`runner`, `task`)
);
--> statement-breakpoint
INSERT INTO `__new_erasures`("task", "runner", "before") SELECT "task", "runner", 9007199254740991 FROM `erasures`;--> statement-breakpoint
DROP TABLE `erasures`;--> statement-breakpoint
ALTER TABLE `__new_erasures` RENAME TO `erasures`;--> statement-breakpoint
CREATE TABLE `__new_leases` (
	`arrival` integer PRIMARY KEY NOT NULL,
	`work` text NOT NULL,
	`epoch` integer NOT NULL,
	`assignment` text NOT NULL,
	`needs` text NOT NULL,
	`holder` text,
	`told` text
);
--> statement-breakpoint
-- Tasks and builds ask for their leases again, and the next task of an environment has it served again.
DELETE FROM `served`;--> statement-breakpoint
DROP TABLE `leases`;--> statement-breakpoint
ALTER TABLE `__new_leases` RENAME TO `leases`;--> statement-breakpoint
CREATE UNIQUE INDEX `leases_work_unique` ON `leases` (`work`);--> statement-breakpoint
CREATE INDEX `leases_by_holder` ON `leases` (`holder`);--> statement-breakpoint
ALTER TABLE `served` DROP COLUMN `runner`;
