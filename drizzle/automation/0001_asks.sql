CREATE TABLE `chores` (
	`position` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`lane` text NOT NULL,
	`content` text NOT NULL,
	`tries` integer DEFAULT 0 NOT NULL,
	`dueAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `chores_by_lane` ON `chores` (`lane`,`position`);--> statement-breakpoint
CREATE TABLE `heard` (
	`id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `heard_by_time` ON `heard` (`at`);--> statement-breakpoint
ALTER TABLE `runs` ADD `ask` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `source` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `subject` text DEFAULT '' NOT NULL;--> statement-breakpoint
ALTER TABLE `runs` ADD `resumes` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `runs` ADD `turn` integer;--> statement-breakpoint
ALTER TABLE `runs` ADD `ownTree` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `reported` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `isStopped` integer DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX `runs_by_subject` ON `runs` (`subject`);--> statement-breakpoint
CREATE INDEX `runs_by_task` ON `runs` (`task`);