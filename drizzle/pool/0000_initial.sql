CREATE TABLE `agenda` (
	`job` text PRIMARY KEY NOT NULL,
	`dueAt` integer NOT NULL,
	`failures` integer NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `erasures` (
	`task` text PRIMARY KEY NOT NULL,
	`runner` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `leases` (
	`arrival` integer PRIMARY KEY NOT NULL,
	`work` text NOT NULL,
	`epoch` integer NOT NULL,
	`assignment` text NOT NULL,
	`needs` text,
	`holder` text,
	`told` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `leases_work_unique` ON `leases` (`work`);--> statement-breakpoint
CREATE TABLE `served` (
	`environment` text PRIMARY KEY NOT NULL,
	`runner` text NOT NULL,
	`build` text NOT NULL,
	`model` text NOT NULL,
	`usedAt` integer NOT NULL
);
