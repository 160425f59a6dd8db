CREATE TABLE `agenda` (
	`job` text PRIMARY KEY NOT NULL,
	`dueAt` integer NOT NULL,
	`failures` integer NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `entries` (
	`position` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`turn` integer NOT NULL,
	`text` text NOT NULL,
	`body` text NOT NULL,
	`whole` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `entries_id_unique` ON `entries` (`id`);--> statement-breakpoint
CREATE TABLE `records` (
	`key` text PRIMARY KEY NOT NULL,
	`value` text NOT NULL
);
