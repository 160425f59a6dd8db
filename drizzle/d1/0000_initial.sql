CREATE TABLE `credentials` (
	`hash` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`user` text NOT NULL,
	`team` text,
	`createdAt` integer NOT NULL,
	`expiresAt` integer,
	FOREIGN KEY (`user`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `members` (
	`team` text NOT NULL,
	`user` text NOT NULL,
	`role` text NOT NULL,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`team`, `user`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`user`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `members_by_user` ON `members` (`user`);--> statement-breakpoint
CREATE TABLE `users` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`operator` integer NOT NULL,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `builds` (
	`team` text NOT NULL,
	`id` text NOT NULL,
	`environment` text NOT NULL,
	`number` integer NOT NULL,
	`spec` text NOT NULL,
	`createdAt` integer NOT NULL,
	`status` text NOT NULL,
	`problem` text,
	`base` text,
	`runner` text,
	`models` text DEFAULT '[]' NOT NULL,
	`endedAt` integer,
	PRIMARY KEY(`team`, `id`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `builds_team_environment_number_unique` ON `builds` (`team`,`environment`,`number`);--> statement-breakpoint
CREATE TABLE `environments` (
	`team` text NOT NULL,
	`id` text NOT NULL,
	`name` text NOT NULL,
	`draft` text NOT NULL,
	`publishedBuild` text,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`team`, `id`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `environments_team_name_unique` ON `environments` (`team`,`name`);--> statement-breakpoint
CREATE TABLE `enrolment_tokens` (
	`team` text NOT NULL,
	`hash` text PRIMARY KEY NOT NULL,
	`expiresAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `runners` (
	`team` text NOT NULL,
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`tokenHash` text NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `runners_tokenHash_unique` ON `runners` (`tokenHash`);--> statement-breakpoint
CREATE INDEX `runners_by_team` ON `runners` (`team`);--> statement-breakpoint
CREATE TABLE `model_connections` (
	`team` text PRIMARY KEY NOT NULL,
	`baseUrl` text NOT NULL,
	`model` text,
	`sealedKey` text NOT NULL,
	`keyEnding` text NOT NULL,
	`trusted` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tasks` (
	`team` text NOT NULL,
	`id` text NOT NULL,
	`build` text NOT NULL,
	`createdBy` text NOT NULL,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`team`, `id`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`createdBy`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `teams` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`createdAt` integer NOT NULL
);
