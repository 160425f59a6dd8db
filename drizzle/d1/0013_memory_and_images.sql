CREATE TABLE `image_settings` (
	`team` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`enabled` integer NOT NULL,
	`source` text NOT NULL,
	`model` text NOT NULL,
	`quality` text NOT NULL,
	`size` text NOT NULL,
	`baseUrl` text NOT NULL,
	`sealedKey` text,
	`keyEnding` text,
	`trusted` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `memories` (
	`team` text NOT NULL,
	`person` text NOT NULL,
	`environment` text NOT NULL,
	`enabled` integer NOT NULL,
	`summary` text DEFAULT '' NOT NULL,
	`bundle` text,
	`updatedAt` integer,
	`problem` text,
	`resetAt` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`team`, `person`, `environment`),
	FOREIGN KEY (`team`,`person`) REFERENCES `members`(`team`,`user`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`team`,`environment`) REFERENCES `environments`(`team`,`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `memory_updates` (
	`team` text NOT NULL,
	`person` text NOT NULL,
	`environment` text NOT NULL,
	`task` text NOT NULL,
	`expiresAt` integer NOT NULL,
	PRIMARY KEY(`team`, `task`),
	FOREIGN KEY (`team`,`task`) REFERENCES `tasks`(`team`,`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `memory_updates_by_person` ON `memory_updates` (`team`,`person`);