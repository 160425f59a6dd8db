CREATE TABLE `configurations` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`team` text NOT NULL,
	`scope` text NOT NULL,
	`holder` text NOT NULL,
	`version` integer NOT NULL,
	`toml` text NOT NULL,
	`instructions` text NOT NULL,
	`savedBy` text NOT NULL,
	`savedAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `configuration_versions` ON `configurations` (`team`,`scope`,`holder`,`version`);--> statement-breakpoint
CREATE TABLE `extensions` (
	`id` text PRIMARY KEY NOT NULL,
	`team` text NOT NULL,
	`scope` text NOT NULL,
	`holder` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`enabled` integer NOT NULL,
	`version` integer NOT NULL,
	`definition` text NOT NULL,
	`bundle` text,
	`sealedSecret` text,
	`updatedBy` text NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `extension_names` ON `extensions` (`team`,`scope`,`holder`,`kind`,`name`);--> statement-breakpoint
CREATE TABLE `tool_calls` (
	`key` text PRIMARY KEY NOT NULL,
	`team` text NOT NULL,
	`task` text NOT NULL,
	`turn` integer NOT NULL,
	`item` text NOT NULL,
	`extension` text NOT NULL,
	`tool` text NOT NULL,
	`backend` text NOT NULL,
	`endpoint` text,
	`arguments` text NOT NULL,
	`status` text NOT NULL,
	`output` text NOT NULL,
	`startedAt` integer NOT NULL,
	`dueAt` integer NOT NULL,
	`endedAt` integer,
	`settledBy` text,
	`heard` text,
	FOREIGN KEY (`team`,`task`) REFERENCES `tasks`(`team`,`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `tool_calls_by_task` ON `tool_calls` (`team`,`task`);--> statement-breakpoint
CREATE INDEX `tool_calls_by_time` ON `tool_calls` (`team`,`startedAt`);