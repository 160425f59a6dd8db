CREATE TABLE `agenda` (
	`job` text PRIMARY KEY NOT NULL,
	`dueAt` integer NOT NULL,
	`failures` integer NOT NULL,
	`revision` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `meters` (
	`task` text PRIMARY KEY NOT NULL,
	`counted` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `months` (
	`month` text NOT NULL,
	`person` text NOT NULL,
	`model` text NOT NULL,
	`requests` integer NOT NULL,
	`inputTokens` integer NOT NULL,
	`cachedInputTokens` integer NOT NULL,
	`outputTokens` integer NOT NULL,
	`reasoningOutputTokens` integer NOT NULL,
	PRIMARY KEY(`month`, `person`, `model`)
);
--> statement-breakpoint
CREATE TABLE `turns` (
	`arrival` integer PRIMARY KEY NOT NULL,
	`task` text NOT NULL,
	`turn` integer NOT NULL,
	`person` text NOT NULL,
	`admitted` integer NOT NULL,
	`told` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `turns_task_unique` ON `turns` (`task`);--> statement-breakpoint
CREATE TABLE `usage` (
	`task` text NOT NULL,
	`turn` integer NOT NULL,
	`day` text NOT NULL,
	`person` text NOT NULL,
	`model` text NOT NULL,
	`personal` integer NOT NULL,
	`environment` text NOT NULL,
	`requests` integer NOT NULL,
	`inputTokens` integer NOT NULL,
	`cachedInputTokens` integer NOT NULL,
	`outputTokens` integer NOT NULL,
	`reasoningOutputTokens` integer NOT NULL,
	PRIMARY KEY(`task`, `turn`, `day`, `person`, `model`, `personal`)
);
--> statement-breakpoint
CREATE INDEX `usage_by_day` ON `usage` (`day`);