CREATE TABLE `audit_log` (
	`team` text NOT NULL,
	`id` integer PRIMARY KEY NOT NULL,
	`key` text,
	`at` integer NOT NULL,
	`actor` text NOT NULL,
	`actorName` text NOT NULL,
	`action` text NOT NULL,
	`subject` text NOT NULL,
	`task` text,
	`address` text,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `audit_log_key_unique` ON `audit_log` (`key`);--> statement-breakpoint
CREATE INDEX `audit_log_by_team` ON `audit_log` (`team`,`id`);--> statement-breakpoint
CREATE TABLE `tickets` (
	`hash` text PRIMARY KEY NOT NULL,
	`content` text NOT NULL,
	`expiresAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tickets_by_expiry` ON `tickets` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `invitations` (
	`team` text NOT NULL,
	`id` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`role` text NOT NULL,
	`note` text,
	`uses` integer NOT NULL,
	`createdBy` text NOT NULL,
	`expiresAt` integer NOT NULL,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade,
	FOREIGN KEY (`createdBy`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_hash_unique` ON `invitations` (`hash`);--> statement-breakpoint
CREATE INDEX `invitations_by_team` ON `invitations` (`team`);--> statement-breakpoint
CREATE TABLE `deployment` (
	`id` integer PRIMARY KEY NOT NULL,
	`hostTeam` text NOT NULL,
	`signUp` text DEFAULT '{"mode":"invitation"}' NOT NULL
);
--> statement-breakpoint
CREATE TABLE `sign_in_methods` (
	`id` text PRIMARY KEY NOT NULL,
	`user` text NOT NULL,
	`kind` text NOT NULL,
	`issuer` text NOT NULL,
	`subject` text NOT NULL,
	`name` text NOT NULL,
	`detail` text NOT NULL,
	`email` text,
	`publicKey` text,
	`counter` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`user`) REFERENCES `users`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `sign_in_methods_by_user` ON `sign_in_methods` (`user`);--> statement-breakpoint
CREATE INDEX `sign_in_methods_by_email` ON `sign_in_methods` (`email`);--> statement-breakpoint
CREATE UNIQUE INDEX `sign_in_methods_issuer_subject_unique` ON `sign_in_methods` (`issuer`,`subject`);--> statement-breakpoint
CREATE TABLE `sign_in_providers` (
	`id` text PRIMARY KEY NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`url` text NOT NULL,
	`apiUrl` text,
	`clientId` text NOT NULL,
	`sealedSecret` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `__new_model_connections` (
	`team` text NOT NULL,
	`person` text DEFAULT '' NOT NULL,
	`slot` text DEFAULT 'codex' NOT NULL,
	`id` text DEFAULT '' NOT NULL,
	`kind` text DEFAULT 'responses' NOT NULL,
	`inSharedTasks` integer DEFAULT false NOT NULL,
	`baseUrl` text NOT NULL,
	`model` text,
	`sealedKey` text NOT NULL,
	`keyEnding` text NOT NULL,
	`trusted` integer NOT NULL,
	`sealedRefreshToken` text,
	`expiresAt` integer,
	`accountId` text,
	`account` text,
	`updatedAt` integer NOT NULL,
	PRIMARY KEY(`team`, `person`, `slot`),
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
INSERT INTO `__new_model_connections`("team", "baseUrl", "model", "sealedKey", "keyEnding", "trusted", "updatedAt") SELECT "team", "baseUrl", "model", "sealedKey", "keyEnding", "trusted", "updatedAt" FROM `model_connections`;--> statement-breakpoint
DROP TABLE `model_connections`;--> statement-breakpoint
ALTER TABLE `__new_model_connections` RENAME TO `model_connections`;--> statement-breakpoint
ALTER TABLE `credentials` ADD `name` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `credentials` ADD `scope` text DEFAULT 'account' NOT NULL;--> statement-breakpoint
ALTER TABLE `credentials` ADD `usedAt` integer;--> statement-breakpoint
CREATE INDEX `credentials_by_user` ON `credentials` (`user`);--> statement-breakpoint
CREATE INDEX `credentials_by_expiry` ON `credentials` (`expiresAt`);--> statement-breakpoint
ALTER TABLE `users` ADD `serviceOf` text REFERENCES teams(id) ON DELETE cascade;--> statement-breakpoint
ALTER TABLE `builds` ADD `erasedAt` integer;--> statement-breakpoint
ALTER TABLE `environments` ADD `members` text;--> statement-breakpoint
ALTER TABLE `tasks` ADD `environment` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `owner` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `tasks` ADD `shared` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `retentionDays` integer;--> statement-breakpoint
ALTER TABLE `teams` ADD `quota` text DEFAULT '{"turns":null,"members":null,"environments":null}' NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `limits` text DEFAULT '{"team":{},"member":{},"people":{}}' NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `prices` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `lender` text;--> statement-breakpoint
INSERT INTO `deployment` (`id`, `hostTeam`)
	SELECT 1, `members`.`team` FROM `members` JOIN `users` ON `users`.`id` = `members`.`user`
	WHERE `users`.`operator` ORDER BY `members`.`createdAt` LIMIT 1;--> statement-breakpoint
UPDATE `credentials` SET `kind` = 'install', `name` = 'cli.json', `team` = NULL WHERE `kind` = 'token';--> statement-breakpoint
UPDATE `credentials` SET `name` = 'Browser' WHERE `kind` = 'session';--> statement-breakpoint
UPDATE `tasks` SET `owner` = `createdBy`, `environment` = coalesce((
	SELECT `environments`.`name` FROM `builds`
	JOIN `environments` ON `environments`.`team` = `builds`.`team` AND `environments`.`id` = `builds`.`environment`
	WHERE `builds`.`team` = `tasks`.`team` AND `builds`.`id` = `tasks`.`build`
), '');
