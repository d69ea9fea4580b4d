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

namespace local_groupgrade\external;

use core_external\external_api;
use core_external\external_function_parameters;
use core_external\external_multiple_structure;
use core_external\external_single_structure;
use core_external\external_value;
use local_groupgrade\grader;

/**
 * A course's active members. The core function asks for the right to edit users, and looks each of them up.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class get_members extends external_api {
    /**
     * Describes the parameters.
     *
     * @return external_function_parameters
     */
    public static function execute_parameters(): external_function_parameters {
        return new external_function_parameters([
            'courseid' => new external_value(PARAM_INT, 'The course'),
            'limitfrom' => new external_value(PARAM_INT, 'How many to skip'),
            'limitnumber' => new external_value(PARAM_INT, 'How many to return'),
            'withcapability' => new external_value(PARAM_CAPABILITY, 'Only those who have it', VALUE_DEFAULT, ''),
        ]);
    }

    /**
     * One page of them, in order of id.
     *
     * @param int $courseid
     * @param int $limitfrom
     * @param int $limitnumber
     * @param string $withcapability
     * @return array
     */
    public static function execute(int $courseid, int $limitfrom, int $limitnumber, string $withcapability): array {
        self::validate_parameters(self::execute_parameters(), compact('courseid', 'limitfrom', 'limitnumber', 'withcapability'));
        $context = \context_course::instance($courseid);
        grader::require_caller($context);

        $fields = 'u.id, u.email' . \core_user\fields::for_name()->get_sql('u')->selects;
        $users = get_enrolled_users($context, $withcapability, 0, $fields, 'u.id', $limitfrom, $limitnumber, true);
        return array_map(fn($user) => ['id' => $user->id, 'fullname' => fullname($user), 'email' => $user->email], $users);
    }

    /**
     * Describes the result.
     *
     * @return external_multiple_structure
     */
    public static function execute_returns(): external_multiple_structure {
        return new external_multiple_structure(new external_single_structure([
            'id' => new external_value(PARAM_INT, 'The user'),
            'fullname' => new external_value(PARAM_RAW, 'Their name'),
            'email' => new external_value(PARAM_RAW, 'Their email address'),
        ]));
    }
}
