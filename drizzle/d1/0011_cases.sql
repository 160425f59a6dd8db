CREATE TABLE `cases` (
	`team` text NOT NULL,
	`id` text NOT NULL,
	`environment` text NOT NULL,
	`name` text NOT NULL,
	`branch` text,
	`commit` text,
	`directory` text NOT NULL,
	`checks` text NOT NULL,
	`attachments` text NOT NULL,
	`revision` integer NOT NULL,
	`task` text NOT NULL,
	`savedBy` text NOT NULL,
	`createdAt` integer NOT NULL,
	`references` text NOT NULL,
	`prompt` text NOT NULL,
	PRIMARY KEY(`team`, `id`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `cases_by_environment` ON `cases` (`team`,`environment`);--> statement-breakpoint
ALTER TABLE `environments` ADD `casesRunAs` text;