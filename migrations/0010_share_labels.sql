-- Tells the team whom a link is for. The link's visitors never see it.
ALTER TABLE shares ADD COLUMN label TEXT NOT NULL DEFAULT '';

-- Deactivation revokes a person's links and invitations. Earlier versions kept the links.
DELETE FROM shares WHERE created_by IN (SELECT id FROM people WHERE NOT is_active);
DELETE FROM invitations WHERE created_by IN (SELECT id FROM people WHERE NOT is_active);
