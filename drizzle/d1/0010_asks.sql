CREATE TABLE `linear_connections` (
	`team` text PRIMARY KEY NOT NULL,
	`apiUrl` text NOT NULL,
	`clientId` text NOT NULL,
	`sealedClientSecret` text NOT NULL,
	`sealedWebhookSecret` text NOT NULL,
	`sealedToken` text NOT NULL,
	`organisation` text NOT NULL,
	`workspace` text NOT NULL,
	`app` text NOT NULL,
	`createdBy` text NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `linked_accounts` (
	`id` text PRIMARY KEY NOT NULL,
	`team` text NOT NULL,
	`user` text NOT NULL,
	`site` text NOT NULL,
	`subject` text NOT NULL,
	`login` text NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`team`,`user`) REFERENCES `members`(`team`,`user`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `linked_accounts_team_site_subject_unique` ON `linked_accounts` (`team`,`site`,`subject`);--> statement-breakpoint
ALTER TABLE `automations` ADD `repository` text;