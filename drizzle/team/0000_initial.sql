CREATE TABLE `task_index` (
	`id` text PRIMARY KEY NOT NULL,
	`archived` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	`summary` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `task_index_by_activity` ON `task_index` (`archived`,`updatedAt`,`id`);