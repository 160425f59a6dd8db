CREATE TABLE `forges` (
	`id` text PRIMARY KEY NOT NULL,
	`team` text NOT NULL,
	`kind` text NOT NULL,
	`url` text NOT NULL,
	`reach` text NOT NULL,
	`account` text NOT NULL,
	`sealedToken` text,
	`app` text,
	`installation` integer,
	`createdBy` text NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`app`) REFERENCES `github_apps`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `forges_by_reach` ON `forges` (`team`,`reach`);--> statement-breakpoint
CREATE TABLE `github_apps` (
	`id` text PRIMARY KEY NOT NULL,
	`team` text,
	`url` text NOT NULL,
	`name` text NOT NULL,
	`page` text NOT NULL,
	`clientId` text NOT NULL,
	`sealedSecrets` text NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
