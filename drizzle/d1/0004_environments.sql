CREATE TABLE `stored_values` (
	`team` text NOT NULL,
	`scope` text NOT NULL,
	`holder` text NOT NULL,
	`name` text NOT NULL,
	`kind` text NOT NULL,
	`sealedValue` text NOT NULL,
	`hosts` text NOT NULL,
	`updatedBy` text NOT NULL,
	`updatedAt` integer NOT NULL,
	PRIMARY KEY(`team`, `scope`, `holder`, `name`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
ALTER TABLE `builds` ADD `source` text DEFAULT 'draft' NOT NULL;--> statement-breakpoint
ALTER TABLE `builds` ADD `startedBy` text;--> statement-breakpoint
ALTER TABLE `builds` ADD `task` text;--> statement-breakpoint
ALTER TABLE `builds` ADD `replaces` text;--> statement-breakpoint
ALTER TABLE `builds` ADD `preparation` text;--> statement-breakpoint
ALTER TABLE `builds` ADD `publishedAt` integer;--> statement-breakpoint
ALTER TABLE `builds` ADD `collectedAt` integer;--> statement-breakpoint
ALTER TABLE `builds` ADD `checks` text;--> statement-breakpoint
ALTER TABLE `environments` ADD `grantedHosts` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `environments` ADD `nextRebuildAt` integer;--> statement-breakpoint
CREATE INDEX `tasks_by_build` ON `tasks` (`team`,`build`);--> statement-breakpoint
UPDATE `builds` SET `publishedAt` = coalesce(`endedAt`, `createdAt`)
WHERE (`team`, `id`) IN (SELECT `team`, `publishedBuild` FROM `environments`);
