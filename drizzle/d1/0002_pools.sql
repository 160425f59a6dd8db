CREATE TABLE `__new_enrolment_tokens` (
	`team` text NOT NULL,
	`hash` text PRIMARY KEY NOT NULL,
	`pool` text DEFAULT 'team' NOT NULL,
	`expiresAt` integer,
	FOREIGN KEY (`team`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
INSERT INTO `__new_enrolment_tokens`("team", "hash", "pool", "expiresAt") SELECT "team", "hash", 'team', "expiresAt" FROM `enrolment_tokens`;--> statement-breakpoint
DROP TABLE `enrolment_tokens`;--> statement-breakpoint
ALTER TABLE `__new_enrolment_tokens` RENAME TO `enrolment_tokens`;--> statement-breakpoint
ALTER TABLE `builds` ADD `snapshot` text;--> statement-breakpoint
ALTER TABLE `runners` ADD `pool` text DEFAULT 'team' NOT NULL;--> statement-breakpoint
CREATE INDEX `runners_by_pool` ON `runners` (`pool`);
