CREATE TABLE `agenda` (
	`job` text PRIMARY KEY NOT NULL,
	`dueAt` integer NOT NULL,
	`failures` integer NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `results` (
	`run` integer NOT NULL,
	`case` text NOT NULL,
	`position` integer NOT NULL,
	`name` text NOT NULL,
	`revision` integer NOT NULL,
	`status` text NOT NULL,
	`task` text,
	`durationMs` integer,
	`tokens` integer,
	`before` text,
	`problem` text,
	`warnings` text DEFAULT '[]' NOT NULL,
	`checks` text DEFAULT '[]' NOT NULL,
	PRIMARY KEY(`run`, `case`)
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`conditions` text NOT NULL,
	`startedBy` text NOT NULL,
	`held` text,
	`status` text NOT NULL,
	`problem` text,
	`against` text,
	`createdAt` integer NOT NULL,
	`endedAt` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runs_key_unique` ON `runs` (`key`);