<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

namespace local_groupgrade;

use stdClass;

/**
 * The user, role and token with which groupgrade calls Moodle.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class account {
    /** @var string The user's name, and the short name of the role and of the service. */
    private const NAME = 'local_groupgrade';

    /** @var string[] What the service's functions need. Grades are written with a grader's rights, not with these. */
    private const CAPABILITIES = [
        'gradereport/user:view',
        'local/groupgrade:actforgraders',
        'mod/assign:grade',
        'mod/assign:manageallocations',
        'mod/assign:releasegrades',
        'mod/assign:view',
        'mod/assign:viewgrades',
        'mod/quiz:view',
        'mod/quiz:viewreports',
        'moodle/course:ignoreavailabilityrestrictions',
        'moodle/course:manageactivities',
        'moodle/course:view',
        'moodle/course:viewhiddenactivities',
        'moodle/course:viewhiddencourses',
        'moodle/course:viewparticipants',
        'moodle/grade:managegradingforms',
        'moodle/grade:viewall',
        'moodle/grade:viewhidden',
        'moodle/site:accessallgroups',
        'moodle/user:viewdetails',
        'webservice/rest:use',
    ];

    /**
     * Makes the user and the role where they are missing, and a token that does not expire.
     *
     * @return string
     */
    public static function new_token(): string {
        global $DB;

        $system = \context_system::instance();
        $service = self::service();
        $userid = self::user()->id ?? self::create_user();
        role_assign(self::role_id(), $userid, $system);
        $authorised = ['externalserviceid' => $service->id, 'userid' => $userid];
        if (!$DB->record_exists('external_services_users', $authorised)) {
            $DB->insert_record('external_services_users', $authorised + ['timecreated' => time()]);
        }
        return \core_external\util::generate_token(EXTERNAL_TOKEN_PERMANENT, $service, $userid, $system);
    }

    /**
     * Ends every token of the service.
     */
    public static function revoke_tokens(): void {
        global $DB;

        $DB->delete_records('external_tokens', ['externalserviceid' => self::service()->id]);
    }

    /**
     * Removes all that Moodle would leave behind with the service gone.
     */
    public static function remove(): void {
        global $DB;

        if ($user = self::user()) {
            delete_user($user);
        }
        if ($roleid = $DB->get_field('role', 'id', ['shortname' => self::NAME])) {
            delete_role($roleid);
        }
        $DB->delete_records('external_services_functions', ['externalserviceid' => self::service()->id]);
    }

    /**
     * The service, which Moodle makes from db/services.php.
     *
     * @return stdClass
     */
    private static function service(): stdClass {
        global $DB;

        return $DB->get_record('external_services', ['shortname' => self::NAME], '*', MUST_EXIST);
    }

    /**
     * The user, if there is one. It is found by its id, since anyone might have signed up with its name.
     *
     * @return stdClass|null
     */
    private static function user(): ?stdClass {
        global $DB;

        return $DB->get_record('user', ['id' => (int) get_config('local_groupgrade', 'userid'), 'deleted' => 0]) ?: null;
    }

    /**
     * Makes a user who cannot sign in and gets no mail.
     *
     * @return int Its id.
     */
    private static function create_user(): int {
        global $CFG;
        require_once($CFG->dirroot . '/user/lib.php');

        $username = self::NAME . '_' . strtolower(random_string(6));
        $userid = user_create_user((object) [
            'auth' => 'webservice',
            'username' => $username,
            'password' => AUTH_PASSWORD_NOT_CACHED,
            'firstname' => 'groupgrade',
            'lastname' => 'service',
            'email' => "{$username}@groupgrade.invalid",
            'emailstop' => 1,
            'confirmed' => 1,
            'mnethostid' => $CFG->mnet_localhost_id,
        ], false);
        set_config('userid', $userid, 'local_groupgrade');
        return $userid;
    }

    /**
     * Makes the role if it is missing, and gives it its capabilities.
     *
     * @return int
     */
    private static function role_id(): int {
        global $DB;

        $roleid = $DB->get_field('role', 'id', ['shortname' => self::NAME]);
        if (!$roleid) {
            $roleid = create_role('groupgrade', self::NAME, get_string('role_desc', 'local_groupgrade'));
            set_role_contextlevels($roleid, [CONTEXT_SYSTEM]);
        }
        foreach (self::CAPABILITIES as $capability) {
            assign_capability($capability, CAP_ALLOW, $roleid, \context_system::instance()->id, true);
        }
        return $roleid;
    }
}
